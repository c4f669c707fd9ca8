/** Reads the rows of SQL queries: whole, in ranges, or only those that are new. */
@NullMarked
package io.millrace.sql;

import org.jspecify.annotations.NullMarked;
