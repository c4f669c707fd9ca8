/** Answers queries on the rows that are not yet handed off. */
@NullMarked
package io.millrace.realtime;

import org.jspecify.annotations.NullMarked;
