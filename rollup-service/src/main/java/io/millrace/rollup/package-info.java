/** The roll-up service: merges the rows that share a time bucket and dimensions. */
@NullMarked
package io.millrace.rollup;

import org.jspecify.annotations.NullMarked;
