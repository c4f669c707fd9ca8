package io.millrace.fleet.protocol;

/** Counted in input events, unless the name says otherwise. The names are part of the format. */
public enum Counter {
  SPLITS_PLANNED,
  SPLITS_FINISHED,
  FILE_BYTES_PLANNED,
  FILE_BYTES_READ,
  RAW_BYTES_SENT,
  RAW_BYTES_RECEIVED,
  RAW_BYTES_MISSING,
  READ,
  FILTERED,
  REJECTED,
  /** Rejects that have set out for the catalog. They travel, and are counted, as rows are. */
  REJECTS_SENT,
  /** Those that are in the catalog, or were given up with their job. */
  REJECTS_ENDED,
  /** Read by a replay, having been read and rejected before. */
  READ_AGAIN,
  PARSED_SENT,
  PARSED_RECEIVED,
  PARSED_MISSING,
  ROLLED_UP_SENT,
  ROLLED_UP_RECEIVED,
  ROLLED_UP_MISSING,
  /** In uploaded files. */
  UPLOADED,
  /** In uploaded segments of a failed job. */
  ABANDONED,
  /** Staged for a failed job, and thrown away. */
  DISCARDED,
  STORED,
  ROWS_STORED,
  SEGMENTS_STORED,
  SEGMENT_BYTES_STORED,
  INPUT_BYTES,
  ROWS_HIDDEN,
  SEGMENTS_HIDDEN,
  /** Hidden segments whose rows are not among {@link #ROWS_HIDDEN}. */
  SEGMENTS_UNCOUNTED,
  /** Listed again by a rollback. */
  SEGMENTS_RESTORED,

  /** This job's commit, once a rollback has undone it. */
  COMMITS_UNDONE,
  FILES_DELETED,
  /** Rows that a pull found behind its look-back, and that were never read. */
  ROWS_MISSED,
  /** The edit of a task, once it has been handed to the catalog. */
  COMMITS_BEGUN,
  /** Edits that were published, were refused, or changed nothing. */
  COMMITS_ENDED
}
