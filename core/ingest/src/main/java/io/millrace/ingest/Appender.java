package io.millrace.ingest;

import io.millrace.columns.Column;

/** Fills one column of a block from the current event. Appending to a row again replaces it. */
sealed interface Appender permits NumberAppender, TextAppender, StateAppender {
  Column build(int rows);
}
