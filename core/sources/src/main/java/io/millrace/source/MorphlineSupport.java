package io.millrace.source;

import io.millrace.morphline.MorphlineOptions;
import io.millrace.plugin.Extension;

/** What a connector gives the morphline commands of its system, such as Solr's schemas. */
public interface MorphlineSupport extends Extension {
  MorphlineOptions extend(MorphlineOptions options);
}
