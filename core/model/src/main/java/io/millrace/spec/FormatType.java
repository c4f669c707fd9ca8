package io.millrace.spec;

import io.millrace.pipeline.Format;
import io.millrace.plugin.Extension;

/** A {@code type} of {@code inputFormat}. */
public interface FormatType extends Extension {
  /** Reads the {@code inputFormat} object. */
  Format read(SpecNode spec);

  /** Reads a format of any type that is built in or in a plugin. */
  static Format readAny(SpecNode spec) {
    return spec.require("type").extension(FormatType.class, "format").read(spec);
  }
}
