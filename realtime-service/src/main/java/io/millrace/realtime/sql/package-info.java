/** Gives the live rows to the fleet's own SQL. */
@NullMarked
package io.millrace.realtime.sql;

import org.jspecify.annotations.NullMarked;
