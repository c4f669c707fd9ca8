/** Druid's expressions and filters, with checks where Druid would be silently wrong. */
@NullMarked
package io.millrace.druid.expression;

import org.jspecify.annotations.NullMarked;
