/** Reads segments back, as rows, columns or blocks. */
@NullMarked
package io.millrace.druid.reader;

import org.jspecify.annotations.NullMarked;
