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
   * @param barred the intervals whose rows may already hold them; null from an earlier release
   * @param readBy the key of the stream or job whose spec reads them, unless that is the replay's
   * @param spec that spec, if the fleet has forgotten it and only the catalog has it
   * @param objection set if no spec at hand is theirs, so that they must stay rejects
   */
  record Rejected(
      @Nullable List<Interval> barred,
      @Nullable String readBy,
      @Nullable String spec,
      @Nullable String objection)
      implements Framing {}

  /** The chunk is a rejected block of rows, which goes to a writer as it is. */
  record Block() implements Framing {}
}
