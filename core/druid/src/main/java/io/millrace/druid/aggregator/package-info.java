/** The aggregators that keep a state: sketches, first and last, and expressions. */
@NullMarked
package io.millrace.druid.aggregator;

import org.jspecify.annotations.NullMarked;
