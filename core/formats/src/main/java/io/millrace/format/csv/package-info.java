/** CSV and TSV. */
@NullMarked
package io.millrace.format.csv;

import org.jspecify.annotations.NullMarked;
