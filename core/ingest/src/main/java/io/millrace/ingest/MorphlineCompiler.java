package io.millrace.ingest;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.Maps;
import io.millrace.chunk.BadInputException;
import io.millrace.morphline.Morphline;
import io.millrace.morphline.MorphlineException;
import io.millrace.morphline.MorphlineOptions;
import io.millrace.pipeline.MorphlineSpec;
import io.millrace.pipeline.Secret;
import io.millrace.spec.Redaction;
import java.nio.file.Path;

/** Compiles a pipeline's morphline. */
public final class MorphlineCompiler {
  private MorphlineCompiler() {}

  /** Throws {@link BadInputException} if it is refused. */
  public static Morphline compile(MorphlineSpec script, MorphlineOptions host) {
    MorphlineOptions options =
        host.withId(script.id())
            .withVariables(Maps.transformValues(script.variables(), Secret::reveal));
    try {
      Path file = script.file();
      // Includes are relative to the file. A config that has none is read from the spec, which
      // every service has.
      return file != null
              && (script.text() == null || script.text().reveal().matches("(?s).*\\binclude\\b.*"))
          ? Morphline.compile(file, options)
          : Morphline.compile(script.name(), requireNonNull(script.text()).reveal(), options);
    } catch (MorphlineException e) {
      throw new BadInputException(
          "the morphline is refused. " + Redaction.of(String.valueOf(e.getMessage())));
    }
  }
}
