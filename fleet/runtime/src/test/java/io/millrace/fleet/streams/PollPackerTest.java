package io.millrace.fleet.streams;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.collect.Iterables;
import io.millrace.event.Envelope;
import io.millrace.fleet.protocol.Frame;
import io.millrace.fleet.protocol.Message;
import io.millrace.fleet.protocol.Message.Packed.Lag;
import io.millrace.fleet.protocol.Pack;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.Size;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.ConsumerRecords;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.common.TopicPartition;
import org.junit.jupiter.api.Test;

class PollPackerTest {
  private static final TopicPartition PARTITION = new TopicPartition("gauges", 3);

  @Property(seed = "1")
  void aPackHoldsEveryValueAndItsOffset(
      @ForAll @Size(min = 1, max = 30) List<byte @Size(max = 4) []> values,
      @ForAll boolean envelopes) {
    ConsumerRecords<byte[], byte[]> polled = poll(values);

    ConsumerRecords<byte[], byte[]> packed =
        new PollPacker(() -> envelopes).pack(polled, partition -> OptionalLong.of(0));

    ConsumerRecord<byte[], byte[]> record = Iterables.getOnlyElement(packed);
    assertThat(record.offset()).isEqualTo(100);
    assertThat(packed.nextOffsets()).isEqualTo(polled.nextOffsets());
    Frame frame = Frame.decode(record.value());
    assertThat(frame.message())
        .isEqualTo(new Message.Packed(values.size(), 99 + 2L * values.size(), Lag.LIVE, null));
    Pack pack = Pack.of(PARTITION, frame.payload(), values.size());
    for (int i = 0; i < values.size(); i++) {
      assertThat(Arrays.copyOfRange(pack.bytes(), pack.start(i), pack.start(i + 1)))
          .isEqualTo(values.get(i));
      assertThat(pack.origin(i)).isEqualTo("gauges-3@" + (100 + 2L * i));
      assertThat(pack.envelope(i))
          .usingRecursiveComparison()
          .isEqualTo(
              envelopes
                  ? new Envelope(
                      "gauges", -1, values.get(i), List.of(new Envelope.Entry("empty", null)))
                  : null);
    }
  }

  @Test
  void aBacklogLastsUntilNothingIsLeft() {
    PollPacker packer = new PollPacker(() -> false);
    List<byte[]> ten = Collections.nCopies(10, new byte[1]);

    Stream<Lag> lags =
        LongStream.of(5, 500, 5, 0, 0)
            .mapToObj(
                left ->
                    Iterables.getOnlyElement(
                        packer.pack(poll(ten), partition -> OptionalLong.of(left))))
            .map(record -> ((Message.Packed) Frame.decode(record.value()).message()).lag());

    assertThat(lags)
        .containsExactly(Lag.LIVE, Lag.BEHIND, Lag.BEHIND, Lag.JUST_CAUGHT_UP, Lag.LIVE);
  }

  /** Offsets have gaps, as in a compacted topic, and an empty value is a tombstone. */
  private static ConsumerRecords<byte[], byte[]> poll(List<byte[]> values) {
    List<ConsumerRecord<byte[], byte[]>> records = new ArrayList<>();
    for (byte[] value : values) {
      records.add(
          new ConsumerRecord<>(
              "gauges", 3, 100 + 2L * records.size(), value, value.length == 0 ? null : value));
      Iterables.getLast(records).headers().add("empty", null);
    }
    return new ConsumerRecords<>(
        Map.of(PARTITION, records), Map.of(PARTITION, new OffsetAndMetadata(999)));
  }
}
