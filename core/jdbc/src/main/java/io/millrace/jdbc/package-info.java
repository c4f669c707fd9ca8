/** Connecting to MySQL, for SQL sources, sinks and the metadata store alike. */
@NullMarked
package io.millrace.jdbc;

import org.jspecify.annotations.NullMarked;
