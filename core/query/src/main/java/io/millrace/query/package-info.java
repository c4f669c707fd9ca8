/** SQL over the visible rows of datasources, on DuckDB. */
@NullMarked
package io.millrace.query;

import org.jspecify.annotations.NullMarked;
