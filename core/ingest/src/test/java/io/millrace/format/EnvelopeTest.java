package io.millrace.format;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.millrace.event.Envelope;
import io.millrace.ingest.Ingested;
import java.util.List;
import org.junit.jupiter.api.Test;

class EnvelopeTest {
  private static final String FORMAT =
      """
      {'type':'kafka','valueFormat':{'type':'json'},'headerFormat':{'type':'string'},'timestampColumnName':'ts',
       'keyFormat':{'type':'tsv','columns':['x']}}""";

  @Test
  void aRecordsKeyHeadersTimeAndTopicAreFieldsAndItsValueComesFirst() {
    List<Envelope.Entry> headers =
        List.of(
            new Envelope.Entry("zone", bytes("old")), new Envelope.Entry("zone", bytes("east")));

    Ingested result =
        Ingested.records(
            Ingested.pipeline(FORMAT, "'metricsSpec':[]"),
            List.of(
                bytes("{\"site\":\"weir\"}"), bytes("{\"ts\":9,\"kafka.key\":\"own\"}"), bytes("")),
            List.of(
                new Envelope("gauges", 5, bytes("k1"), headers),
                new Envelope("gauges", 6, bytes("k2"), List.of()),
                new Envelope("gauges", 7, null, List.of())));

    assertThat(result.rows())
        .containsExactly(
            "5 site=weir kafka.header.zone=east kafka.topic=gauges kafka.key=k1",
            "9 kafka.topic=gauges kafka.key=own",
            "7 kafka.topic=gauges");
  }

  @Test
  void aKeyThatCannotBeReadRejectsItsEvent() {
    Ingested result =
        Ingested.records(
            Ingested.pipeline(FORMAT, "'metricsSpec':[]"),
            List.of(bytes("{}"), bytes("{}")),
            List.of(
                new Envelope("gauges", 5, bytes("a\tb"), List.of()),
                new Envelope("gauges", 6, bytes("k"), List.of())));

    assertThat(result.rejects()).singleElement().asString().contains("key cannot be read");
    assertThat(result.rows()).containsExactly("6 kafka.topic=gauges kafka.key=k");
  }

  private static byte[] bytes(String text) {
    return text.getBytes(UTF_8);
  }
}
