package io.millrace.query;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.collect.LinkedListMultimap;
import com.google.common.collect.ListMultimap;
import com.google.common.io.MoreFiles;
import com.google.common.io.RecursiveDeleteOption;
import io.millrace.catalog.Catalog;
import io.millrace.catalog.CatalogUpdate;
import io.millrace.catalog.Manifests;
import io.millrace.catalog.ParquetFiles;
import io.millrace.catalog.SegmentFile;
import io.millrace.chunk.Chunk;
import io.millrace.columns.Concatenation;
import io.millrace.columns.Interval;
import io.millrace.columns.Rows;
import io.millrace.columns.SortedRows;
import io.millrace.ingest.Ingested;
import io.millrace.ingest.Ingester;
import io.millrace.ingest.Outcome;
import io.millrace.pipeline.Pipeline;
import io.millrace.query.output.OutputFormat;
import io.millrace.query.output.Printer;
import io.millrace.storage.LocalStorage;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.file.Files;
import java.util.ArrayList;
import java.util.List;

/** Deep storage with one datasource, {@code test}, whose segments all have Parquet copies. */
final class Store implements AutoCloseable {
  final LocalStorage storage;
  final Catalog catalog = new Catalog("test");

  Store() throws IOException {
    storage = new LocalStorage(Files.createTempDirectory("it's a store"));
  }

  SegmentFile upload(Interval interval, Rows rows) throws IOException {
    return SegmentFile.upload(
        storage, "test", interval, new SortedRows(rows, 0), null, SegmentFile.Copy.ASKED);
  }

  /** A file for each day of some JSON events, in which single quotes stand for double ones. */
  List<SegmentFile> upload(String schema, String... events) throws IOException {
    ListMultimap<Interval, Rows> parts = blocks(schema, events);
    List<SegmentFile> files = new ArrayList<>();
    for (Interval day : parts.keySet()) {
      files.add(upload(day, new Concatenation(parts.get(day))));
    }
    return files;
  }

  static ListMultimap<Interval, Rows> blocks(String schema, String... events) throws IOException {
    Pipeline pipeline =
        Ingested.pipeline(
            Ingested.JSON, "'timestampSpec':{'column':'ts','format':'millis'}," + schema);
    ListMultimap<Interval, Rows> parts = LinkedListMultimap.create();
    Outcome outcome =
        new Ingester(pipeline)
            .ingest(
                "events",
                0,
                new Chunk(
                    Chunk.Place.START, Ingested.json(String.join("\n", events)).getBytes(UTF_8)),
                parts::put);
    assertThat(outcome.rejections()).isEmpty();
    return parts;
  }

  void append(List<SegmentFile> files) throws IOException {
    commit(new CatalogUpdate.Append(files, List.of()));
  }

  void commit(CatalogUpdate edit) throws IOException {
    new Manifests(storage)
        .write(catalog.commit(edit, null, System.currentTimeMillis()).orElseThrow());
  }

  /** Each row as JSON, with single quotes for double ones. */
  List<String> query(String sql) throws IOException {
    return print(Queries.trusted(storage, storage.root().resolve("spill")), sql, OutputFormat.JSONL)
        .replace('"', '\'')
        .lines()
        .toList();
  }

  /** The rows of the Parquet files, as DuckDB's own reader has them. */
  String parquet() {
    return "(" + ParquetFiles.of(catalog, storage).sql() + ")";
  }

  static String print(Queries queries, String sql, OutputFormat format) throws IOException {
    ByteArrayOutputStream out = new ByteArrayOutputStream();
    try (Printer printer = format.open(out)) {
      queries.run(sql, Long.MAX_VALUE, printer, LiveSource.NONE);
    }
    return out.toString(UTF_8);
  }

  @Override
  public void close() throws IOException {
    MoreFiles.deleteRecursively(storage.root(), RecursiveDeleteOption.ALLOW_INSECURE);
  }
}
