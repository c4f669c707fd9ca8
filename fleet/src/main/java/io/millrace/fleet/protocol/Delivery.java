package io.millrace.fleet.protocol;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import com.google.common.collect.Maps;
import io.millrace.chunk.Framing;
import io.millrace.columns.Json;
import io.millrace.event.Envelope;
import io.millrace.fleet.kafka.Topics;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.header.Header;
import org.apache.kafka.common.header.internals.RecordHeader;
import org.jspecify.annotations.Nullable;

/**
 * A message in a datasource's inbox. Its id is the record's key, so that a repeat of it reaches the
 * same partition.
 *
 * @param framing set if it is not in the spec's format
 * @param lane messages that have the same one are parsed in order
 */
public record Delivery(
    @Nullable String id,
    @Nullable Framing framing,
    byte[] body,
    Map<String, String> headers,
    @Nullable Integer lane) {
  private static final String FRAMING = "millrace.framing";

  public Delivery(@Nullable String id, @Nullable Framing framing, byte[] body) {
    this(id, framing, body, Map.of(), null);
  }

  public ProducerRecord<byte[], byte[]> toRecord(Topics topics, String datasource) {
    List<Header> all = new ArrayList<>();
    Maps.filterKeys(headers, name -> !name.equals(FRAMING))
        .forEach((name, value) -> all.add(new RecordHeader(name, value.getBytes(UTF_8))));
    if (framing != null) {
      all.add(new RecordHeader(FRAMING, Json.write(framing)));
    }
    String inbox = topics.inbox(datasource);
    Integer partition = lane == null ? null : Math.floorMod(lane, topics.partitions(inbox));
    return new ProducerRecord<>(
        inbox, partition, id == null ? null : id.getBytes(UTF_8), body, all);
  }

  public static @Nullable Framing framingOf(Envelope envelope) {
    for (Envelope.Entry header : envelope.headers()) {
      if (header.name().equals(FRAMING)) {
        return Json.read(requireNonNull(header.value()), Framing.class);
      }
    }
    return null;
  }
}
