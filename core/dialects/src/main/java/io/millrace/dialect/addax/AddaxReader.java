package io.millrace.dialect.addax;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.millrace.format.RowsFormat;
import io.millrace.format.positional.PositionalFormat;
import io.millrace.pipeline.Source;
import io.millrace.plugin.Extension;
import io.millrace.spec.SpecNode;
import java.util.List;

/** A reader of an Addax job. Its type is the reader's {@code name}. */
public interface AddaxReader extends Extension {
  /** What a reader comes to. */
  record Parts(Source source, PositionalFormat format) {
    /** For a source whose rows have types. */
    public static Parts typed(Source source, List<String> excluded) {
      return new Parts(
          source,
          new PositionalFormat(
              new RowsFormat(),
              UTF_8,
              null,
              PositionalFormat.Blanks.USUAL,
              List.of(),
              excluded,
              List.of(),
              List.of()));
    }
  }

  /** As {@link SourceType#read}. The job reads this many channels side by side. */
  Parts read(SpecNode parameter, int channels);
}
