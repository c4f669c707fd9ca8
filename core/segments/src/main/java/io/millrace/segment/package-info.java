/** Writes Druid's version 9 segment files. */
@NullMarked
package io.millrace.segment;

import org.jspecify.annotations.NullMarked;
