/** Times and granularities, as Druid's specs and events spell them. */
@NullMarked
package io.millrace.druid.time;

import org.jspecify.annotations.NullMarked;
