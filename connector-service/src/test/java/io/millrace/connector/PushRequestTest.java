package io.millrace.connector;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.millrace.chunk.Framing;
import io.millrace.fleet.protocol.Delivery;
import io.millrace.fleet.testing.Readings;
import io.millrace.pipeline.Pipeline;
import jakarta.ws.rs.ClientErrorException;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.util.HashMap;
import java.util.Map;
import java.util.zip.GZIPOutputStream;
import org.assertj.core.api.ThrowableAssert;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class PushRequestTest {
  private static final Pipeline JSON = Readings.pipeline("push", Readings.JSON, false);
  private static final byte[] EVENT = Readings.lines(Readings.event(0, "weir", 1));

  @Test
  void aGzippedBodyIsUnpackedAndMayTakeAllThatARequestMay() throws IOException {
    PushRequest request = request(gzip(EVENT), "Content-Encoding", "GZIP", "Content-Length", "40");

    assertThat(request.bytesAtMost()).isEqualTo(PushRequest.MAX_BYTES);
    assertThat(request.read(JSON).body()).isEqualTo(EVENT);
    assertThat(request(EVENT, "Content-Length", "40").bytesAtMost()).isEqualTo(40);
    assertThat(request(EVENT).bytesAtMost()).isEqualTo(PushRequest.MAX_BYTES);
  }

  @Test
  void aProducersSequenceNumberIsTheIdBeforeAnyIdempotencyKey() throws IOException {
    assertThat(request(EVENT, "Idempotency-Key", "k").read(JSON).id()).isEqualTo("k");
    assertThat(request(EVENT, "Idempotency-Key", "").read(JSON).id()).isNull();
    assertThat(
            request(
                    EVENT,
                    "Idempotency-Key",
                    "k",
                    "X-Firehose-Producer-Id",
                    "p",
                    "X-Firehose-Producer-Seq",
                    "7")
                .read(JSON)
                .id())
        .isEqualTo("p/7");
  }

  @Test
  void onlyATypeThatIsNotTheSpecsChangesTheFraming() throws IOException {
    assertThat(request(EVENT, "Content-Type", "application/json").read(JSON).framing()).isNull();
    assertThat(request(EVENT, "Content-Type", "Text/CSV; charset=utf-8").read(JSON).framing())
        .isEqualTo(new Framing.CsvText());
  }

  @ParameterizedTest
  @CsvSource({
    "Content-Encoding, gzip, 400",
    "Content-Encoding, br, 415",
    "Content-Type, application/x-jackson-smile, 415",
    "X-Firehose-Producer-Id, p, 400"
  })
  void aHeaderThatCannotBeHonouredIsTheSendersFault(String name, String value, int status) {
    assertRefused(status, () -> request(EVENT, name, value).read(JSON));
  }

  @Test
  void aBodyIsTooLargeByItsLengthOrOnceItIsUnpacked() {
    assertRefused(413, () -> request(EVENT, "Content-Length", "3000000000").bytesAtMost());
    assertRefused(
        413,
        () ->
            request(gzip(new byte[PushRequest.MAX_BYTES + 1]), "Content-Encoding", "gzip")
                .read(JSON));
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
          {"ts":1}~{"ts":2}   | 2 | 0 | false
          [{"ts":1},{"ts":2}] | 2 | 0 | false
          []                  | 0 | 0 | false
          {"ts":1}~nonsense   | 2 | 1 | false
          nonsense            | 1 | 1 | true
          """)
  void aBodyIsRefusedWholeOnlyIfNoneOfItCanBeRead(
      String body, long count, long undecodable, boolean refused) {
    PushedEvents events =
        new PushedEvents(JSON, new Delivery(null, null, body.replace('~', '\n').getBytes(UTF_8)));

    assertThat(events.count()).isEqualTo(count);
    assertThat(events.undecodable()).isEqualTo(undecodable);
    assertThat(events.objection().isPresent()).isEqualTo(refused);
  }

  private static void assertRefused(int status, ThrowableAssert.ThrowingCallable call) {
    assertThatThrownBy(call)
        .isInstanceOfSatisfying(
            ClientErrorException.class,
            refusal -> assertThat(refusal.getResponse().getStatus()).isEqualTo(status));
  }

  private static PushRequest request(byte[] body, String... namesAndValues) {
    Map<String, String> headers = new HashMap<>();
    for (int at = 0; at < namesAndValues.length; at += 2) {
      headers.put(namesAndValues[at], namesAndValues[at + 1]);
    }
    return new PushRequest(headers::get, new ByteArrayInputStream(body));
  }

  private static byte[] gzip(byte[] bytes) throws IOException {
    ByteArrayOutputStream packed = new ByteArrayOutputStream();
    try (GZIPOutputStream out = new GZIPOutputStream(packed)) {
      out.write(bytes);
    }
    return packed.toByteArray();
  }
}
