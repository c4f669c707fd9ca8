package io.millrace.spec;

import io.millrace.pipeline.Sink;
import io.millrace.plugin.Extension;

/** A {@code type} of {@code sink}. */
public interface SinkType extends Extension {
  /** As {@link SourceType#read}. */
  Sink read(SpecNode sink);
}
