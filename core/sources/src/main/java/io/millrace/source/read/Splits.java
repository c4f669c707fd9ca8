package io.millrace.source.read;

import io.millrace.chunk.BadInputException;
import io.millrace.chunk.Chunk;
import io.millrace.chunk.FileStore;
import io.millrace.chunk.Split;
import io.millrace.pipeline.Pipeline;
import io.millrace.pipeline.Source;
import io.millrace.source.BatchInput;
import io.millrace.source.BatchSource;
import io.millrace.source.ConnectorContext;
import io.millrace.source.SplitList;
import io.millrace.source.SplitReader;
import java.io.Closeable;
import java.io.IOException;
import java.util.HashMap;
import java.util.Map;
import org.apache.commons.io.IOUtils;

/**
 * The way into every batch source. It is used by one thread. Refusals are {@link
 * BadInputException}s.
 */
public final class Splits implements Closeable {
  /** Takes each chunk of a split. */
  public interface Visitor {
    /** Returns whether to read on. The reader stands just after the chunk. */
    boolean visit(Chunk chunk, SplitReader reader) throws IOException;
  }

  private final Pipeline pipeline;
  private final ConnectorContext context;
  private final Map<Integer, BatchInput> inputs = new HashMap<>();

  public Splits(Pipeline pipeline, ConnectorContext context) {
    this.pipeline = pipeline;
    this.context = context;
  }

  /** The splits can be read from one snapshot, where a source has those, until this is closed. */
  public SplitList list(SplitList.Purpose purpose) throws IOException {
    SplitList list = new SplitList(purpose);
    for (int part = 0; part < pipeline.source().parts().size(); part++) {
      input(part).list(list);
      list.nextPart();
    }
    return list;
  }

  /** The reader connects again by itself if it loses its server. */
  public SplitReader open(Split split, Chunk.Place start) {
    return new Reconnecting(input(split.part()), split, start);
  }

  /** Reads a split from some place, and returns whether it got to the end. */
  public boolean read(Split split, Chunk.Place start, Visitor visitor) throws IOException {
    try (SplitReader reader = open(split, start)) {
      for (Chunk chunk = reader.next(); chunk != null; chunk = reader.next()) {
        if (!visitor.visit(chunk, reader)) {
          return false;
        }
      }
      return true;
    }
  }

  @Override
  public void close() throws IOException {
    IOUtils.close(inputs.values().toArray(Closeable[]::new));
  }

  private BatchInput input(int part) {
    return inputs.computeIfAbsent(part, same -> inputOf(pipeline.source().parts().get(part)));
  }

  private BatchInput inputOf(Source source) {
    if (source instanceof BatchSource batch) {
      return batch.open(pipeline, context);
    }
    if (source instanceof FileStore files) {
      return new FileInput(pipeline, files);
    }
    throw new BadInputException("a supervisor spec names no files; give some to read");
  }
}
