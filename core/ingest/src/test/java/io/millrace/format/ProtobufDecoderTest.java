package io.millrace.format;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.millrace.chunk.BadInputException;
import io.millrace.ingest.Ingested;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Base64;
import java.util.List;
import java.util.Random;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ProtobufDecoderTest {
  private static final String INLINE =
      "'protoBytesDecoder':{'type':'inline','descriptorString':'%s'}"
          .formatted(Base64.getEncoder().encodeToString(BinaryEvents.DESCRIPTOR_SET));
  private static final String EVENT =
      """
      ts: 1 site_name: "weir" gate { height: 1.5 next { height: 2 } } levels: [-3, 4] state: FAULT
      seen { seconds: 60 nanos: 5000000 } big: 18446744073709551615 spare {} labels { key: "k" value: 4294967295 }""";

  @Test
  void discoversFieldsByTheirJsonNames() throws IOException {
    assertThat(
            read(
                    INLINE,
                    "'metricsSpec':[]",
                    BinaryEvents.protobuf(EVENT),
                    BinaryEvents.protobuf("ts: 2 state: OK"))
                .rows())
        .containsExactly(
            "1 siteName=weir levels=[-3, 4] state=FAULT seen=1970-01-01T00:01:00.005Z big=18446744073709551615 spare=0",
            "2 siteName= state=OK big=0");
  }

  @Test
  void readsNestedFieldsAndTheNamesOfTheProtoFile() throws IOException {
    String flatten =
        ",'flattenSpec':{'fields':[{'type':'path','name':'h','expr':'$.gate.next.height'},{'type':'path','name':'k','expr':'$.labels.k'}]}";

    assertThat(
            read(
                    INLINE + flatten,
                    "'dimensionsSpec':{'dimensions':['site_name','h','k']}",
                    BinaryEvents.protobuf(EVENT))
                .rows())
        .containsExactly("1 site_name=weir h=2.0 k=4294967295");
  }

  @Test
  void aDescriptorFileIsReadOnlyWhenEventsCome(@TempDir Path folder) throws IOException {
    Path file = folder.resolve("reading.desc");
    String located =
        "'protoBytesDecoder':{'type':'file','descriptor':'%s','protoMessageType':'mill.Reading'}"
            .formatted(file.toUri());
    byte[] event = BinaryEvents.protobuf("ts: 1");

    assertThatThrownBy(() -> read(located, "'metricsSpec':[]", event))
        .isInstanceOf(BadInputException.class)
        .hasMessageContaining("does not exist");
    Files.write(file, BinaryEvents.DESCRIPTOR_SET);
    assertThat(read(located, "'metricsSpec':[]", event).rows())
        .containsExactly("1 siteName= state=OK big=0");
  }

  @Property(seed = "1", tries = 300)
  void damageRejectsAtMostItsOwnMessage(@ForAll long seed) throws IOException {
    Random random = new Random(seed);
    byte[] good = BinaryEvents.protobuf(EVENT);
    byte[] damaged = Arrays.copyOf(good, 1 + random.nextInt(good.length + 2));
    damaged[random.nextInt(damaged.length)] = (byte) random.nextInt();
    String schema = "'dimensionsSpec':{'useSchemaDiscovery':true}";

    Ingested result = read(INLINE, schema, damaged, good);

    assertThat(result.rows().size() + result.rejects().size()).isEqualTo(2);
    assertThat(result.rows()).containsAll(read(INLINE, schema, good).rows());
  }

  private static Ingested read(String format, String schema, byte[]... records) {
    return Ingested.records(
        Ingested.pipeline("{'type':'protobuf'," + format + "}", schema),
        List.of(records),
        List.of());
  }
}
