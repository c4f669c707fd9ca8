package io.millrace.reindex;

import com.google.common.base.Throwables;
import com.google.common.collect.Lists;
import io.millrace.catalog.Catalog;
import io.millrace.catalog.Manifests;
import io.millrace.catalog.Served;
import io.millrace.chunk.BadInputException;
import io.millrace.chunk.Chunk;
import io.millrace.chunk.Split;
import io.millrace.chunk.StartOverException;
import io.millrace.chunk.UnreachableException;
import io.millrace.pipeline.Pipeline;
import io.millrace.pipeline.TimeField;
import io.millrace.source.BatchInput;
import io.millrace.source.KnownColumns;
import io.millrace.source.SplitList;
import io.millrace.source.SplitReader;
import io.millrace.storage.DeepStorage;
import io.millrace.storage.LocalStorage;
import java.io.IOException;
import java.nio.file.NoSuchFileException;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;

/** The visible rows of a datasource, a segment file to a split. */
record SegmentInput(Pipeline pipeline, SegmentSource source, DeepStorage storage)
    implements BatchInput {
  /** Their paths travel in one record. */
  private static final int MAX_OWN_FILES = 40_000;

  @Override
  public void list(SplitList list) throws IOException {
    Catalog catalog = new Manifests(storage).load(source.datasource());
    if (catalog.number() == 0) {
      throw new BadInputException("no datasource is named " + source.datasource());
    }
    List<String> columns =
        catalog.served().stream()
            .map(Served::file)
            .flatMap(file -> Stream.concat(file.dimensions().stream(), file.metrics().stream()))
            .distinct()
            .toList();
    if (!columns.isEmpty()) {
      KnownColumns.require(
          pipeline,
          source.datasource(),
          Stream.concat(columns.stream(), pipeline.time().map(TimeField::name).stream()).toList(),
          source.filter() == null ? Set.of() : source.filter().inputs());
    }
    List<Served> files = Served.joined(catalog.timeline().served(source.interval()));
    for (Served file : files) {
      list.add(file.path(), file.file().bytes(), file);
    }
    if (source.datasource().equals(pipeline.datasource())) {
      if (files.size() > MAX_OWN_FILES) {
        throw new BadInputException(
            "a job can read %,d segments of its own datasource; take a shorter interval"
                .formatted(MAX_OWN_FILES));
      }
      list.reread(source.interval(), Lists.transform(files, Served::path));
    }
  }

  @Override
  public SplitReader open(Split split, Chunk.Place start) throws IOException {
    Served served = split.details(Served.class).orElseThrow();
    try {
      return new SegmentChunks(pipeline, source, served, served.file().open(storage), start);
    } catch (NoSuchFileException e) {
      throw new StartOverException("it was deleted after it was listed");
    } catch (IOException e) {
      throw storage instanceof LocalStorage
          ? new BadInputException(String.valueOf(e.getMessage()))
          : new UnreachableException(
              "deep storage did not answer: " + Throwables.getRootCause(e).getMessage());
    }
  }
}
