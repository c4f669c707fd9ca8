package io.millrace.morphline.command.tree;

import io.millrace.morphline.Access;
import io.millrace.morphline.host.Site;
import java.io.IOException;
import java.io.UncheckedIOException;
import org.apache.avro.NameValidator;
import org.apache.avro.Schema;
import org.jspecify.annotations.Nullable;
import org.kitesdk.morphline.base.Configs;

/** Reads the schemas that configs give, as leniently as the Avro that Kite came with. */
final class AvroSchemas {
  static final String MIME_TYPE = "avro/java+memory";

  private AvroSchemas() {}

  /** The schema in the parameter {@code <name>String}, or else {@code <name>File}. */
  static @Nullable Schema read(Site site, Configs parameters, String name) {
    String text = parameters.getString(site.config(), name + "String", null);
    String file = parameters.getString(site.config(), name + "File", null);
    Schema.Parser parser =
        new Schema.Parser(NameValidator.NO_VALIDATION).setValidateDefaults(false);
    try {
      if (text != null) {
        return parser.parse(text);
      }
      return file == null
          ? null
          : parser.parse(site.compilation().requireFile(Access.Kind.READ_FILE, file).toFile());
    } catch (IOException e) {
      throw new UncheckedIOException("cannot parse Avro schema file " + file, e);
    }
  }
}
