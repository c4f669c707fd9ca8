/** Parquet files. */
@NullMarked
package io.millrace.format.parquet;

import org.jspecify.annotations.NullMarked;
