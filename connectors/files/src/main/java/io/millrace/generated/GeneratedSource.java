package io.millrace.generated;

import io.millrace.dialect.addax.AddaxReader;
import io.millrace.pipeline.Pipeline;
import io.millrace.source.BatchInput;
import io.millrace.source.BatchSource;
import io.millrace.source.ConnectorContext;
import io.millrace.spec.SpecNode;
import java.util.List;

/** Made-up rows. */
public record GeneratedSource(List<Generator> columns, long rowsPerSlice, int slices)
    implements BatchSource {
  @Override
  public Content content() {
    return Content.ROWS;
  }

  @Override
  public BatchInput open(Pipeline pipeline, ConnectorContext context) {
    return new GeneratedInput(this);
  }

  /** Reads Addax's reader. */
  public static final class Addax implements AddaxReader {
    @Override
    public String type() {
      return "streamreader";
    }

    @Override
    public Parts read(SpecNode parameter, int channels) {
      return Parts.typed(
          new GeneratedSource(
              parameter.require("column").elements().stream().map(AddaxGenerators::read).toList(),
              parameter.require("sliceRecordCount").number(1, 1, Long.MAX_VALUE / channels),
              channels),
          List.of());
    }
  }
}
