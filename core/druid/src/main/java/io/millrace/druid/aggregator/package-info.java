/** The built-in aggregators. Each is listed in {@code META-INF/services}. */
@NullMarked
package io.millrace.druid.aggregator;

import org.jspecify.annotations.NullMarked;
