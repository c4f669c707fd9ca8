/** Writes the rows of a segment as Parquet too. */
@NullMarked
package io.millrace.parquet;

import org.jspecify.annotations.NullMarked;
