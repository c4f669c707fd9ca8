package io.millrace.dialect.druid;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.millrace.chunk.FileStore;
import io.millrace.pipeline.Source;
import io.millrace.spec.SourceType;
import io.millrace.spec.SpecNode;
import java.io.ByteArrayInputStream;
import java.io.InputStream;
import java.util.List;

/** Text that is part of the spec. */
public record InlineSource(String data) implements Source, FileStore {
  @Override
  public List<Entry> list() {
    return List.of(new Entry("inline data", data.getBytes(UTF_8).length, null));
  }

  @Override
  public InputStream open(Entry file, long offset, long end) {
    byte[] bytes = data.getBytes(UTF_8);
    return new ByteArrayInputStream(bytes, (int) offset, bytes.length);
  }

  /** Reads its part of a spec. */
  public static final class Type implements SourceType {
    @Override
    public String type() {
      return "inline";
    }

    @Override
    public Source read(SpecNode source) {
      return new InlineSource(source.require("data").text());
    }
  }
}
