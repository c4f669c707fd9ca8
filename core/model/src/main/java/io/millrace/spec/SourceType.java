package io.millrace.spec;

import io.millrace.pipeline.Source;
import io.millrace.plugin.Extension;

/** A {@code type} of {@code inputSource}. */
public interface SourceType extends Extension {
  /**
   * Contacts nothing. It refuses a value by {@link SpecNode#refusal}, and reads each file, address
   * and secret through {@link ExternalResources}, so that the API can guard and hide them.
   */
  Source read(SpecNode source);
}
