/** Druid's extensions, made to work without a Druid server. */
@NullMarked
package io.millrace.druid.extension;

import org.jspecify.annotations.NullMarked;
