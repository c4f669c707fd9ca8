/** Rewrites the specs of Druid's older eras in today's form. */
@NullMarked
package io.millrace.dialect.legacy;

import org.jspecify.annotations.NullMarked;
