package io.millrace.chunk;

import com.fasterxml.jackson.annotation.JsonTypeInfo;
import io.millrace.columns.Interval;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** What the records of a chunk are, if it is not text. The names are part of the wire format. */
@JsonTypeInfo(use = JsonTypeInfo.Id.SIMPLE_NAME, property = "type")
public sealed interface Framing {
  /** Each is as a Kafka record's value would be. */
  record Messages() implements Framing {}

  /** Each is an Avro record of this schema. */
  record AvroRecords(String schema) implements Framing {}

  /** Each is what a {@link RowWriter} wrote. The source's {@code unread} columns were left out. */
  record TypedRows(List<String> columns, List<String> unread) implements Framing {}

  /** Each is JSON text, whatever the spec's format. */
  record JsonText() implements Framing {}

  /** Each is CSV under a header, whatever the spec's format. */
  record CsvText() implements Framing {}

  /**
   * They are pairs: the JSON of a {@link Provenance}, and then the rejected bytes.
   *
   * @param readBy the key of the stream or job whose spec reads them, unless that is the replay's
   * @param objection set if no spec at hand is theirs, so that they must stay rejects
   */
  record Rejected(
      @Nullable List<Replacement> replacements, @Nullable String readBy, @Nullable String objection)
      implements Framing {}

  /**
   * An interval, and when the last job that replaced it was submitted.
   *
   * @param whole whether it is certain that no older row is left there
   */
  record Replacement(Interval interval, long jobTime, boolean whole) {}
}
