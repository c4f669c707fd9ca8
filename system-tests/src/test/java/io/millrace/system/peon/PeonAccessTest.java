package io.millrace.system.peon;

import static io.millrace.system.peon.Peon.body;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.common.io.BaseEncoding;
import io.millrace.fleet.settings.Authorities;
import io.millrace.system.fixtures.Certificates;
import io.millrace.system.fixtures.Checkout;
import java.io.IOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import javax.net.ssl.SSLHandshakeException;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Who is answered on a replica's port, and which settings keep it from starting. */
class PeonAccessTest {
  private static final String LOGIN = "druid_system:hunter2";

  @TempDir private Path folder;
  private final String noZooKeeper = "127.0.0.1:" + Checkout.freePort();

  @Test
  void withoutDiscoveryThereAreNoEndpoints() {
    try (Peon peon = new Peon(folder, Map.of())) {
      assertThat(guardedCalls(peon)).allMatch(call -> peon.send(call).statusCode() == 404);
    }
  }

  @Test
  void allButTheCoordinatorsFirstQuestionNeedsTheLogin() throws Exception {
    Path login = Files.writeString(folder.resolve("login"), LOGIN);
    try (Peon peon = peon(Map.of("realtime.credentials-file", login.toString()))) {
      for (HttpRequest.Builder call : guardedCalls(peon)) {
        assertThat(peon.send(call).statusCode()).isEqualTo(401);
        HttpResponse<byte[]> wrong = peon.send(as("druid_system:guess", call));
        assertThat(wrong.statusCode()).isEqualTo(401);
        assertThat(body(wrong).toString())
            .contains("credentials-file")
            .doesNotContain("guess", "hunter2");
        assertThat(peon.send(as(LOGIN, call)).statusCode()).isIn(200, 202, 400);
      }
      assertThat(peon.send(peon.request(Peon.CAPABILITIES)).statusCode()).isEqualTo(200);

      Files.writeString(login, "druid_system:renewed");
      Checkout.eventually("the new login")
          .until(
              () ->
                  peon.send(as("druid_system:renewed", peon.request("/status"))).statusCode()
                      == 200);
    }
  }

  @Test
  void onlyAListedSenderIsAnswered() {
    try (Peon open = peon(Map.of("realtime.senders", "127.0.0.1"));
        Peon shut = peon(Map.of("realtime.senders", "127.0.0.2/31"))) {
      assertThat(open.send(open.request(Peon.INVENTORY)).statusCode()).isEqualTo(200);
      assertThat(guardedCalls(shut)).allMatch(call -> shut.send(call).statusCode() == 403);
      assertThat(shut.send(shut.request(Peon.CAPABILITIES)).statusCode()).isEqualTo(200);
    }
  }

  @Test
  void tlsTakesUpARenewedCertificate() throws Exception {
    Certificates own = Certificates.make(folder, "localhost");
    try (Peon peon =
        peon(
            Map.of(
                "realtime.advertised-host",
                "localhost",
                "realtime.tls.certificate-file",
                own.certificate().toString(),
                "realtime.tls.key-file",
                own.key().toString()))) {
      assertThatThrownBy(() -> peon.poll(null).join())
          .hasCauseInstanceOf(SSLHandshakeException.class);
      assertThatThrownBy(
              () ->
                  peon.send(
                      HttpRequest.newBuilder(
                          URI.create("http://" + peon.address() + Peon.INVENTORY))))
          .hasCauseInstanceOf(IOException.class);
      peon.client = HttpClient.newBuilder().sslContext(Authorities.in(own.certificate())).build();
      assertThat(peon.poll(null).join().statusCode()).isEqualTo(200);

      Certificates.make(folder, "localhost");
      peon.http().reloadCertificate();
      Files.writeString(own.key(), "half written");
      assertThatThrownBy(peon.http()::reloadCertificate).hasMessageNotContaining("half written");

      peon.client = HttpClient.newBuilder().sslContext(Authorities.in(own.certificate())).build();
      assertThat(peon.poll(null).join().statusCode()).isEqualTo(200);
    }
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
      druid.metadata-url | '' | needs millrace.druid.metadata-url and millrace.druid.coordinator-url
      druid.coordinator-url | '' | needs millrace.druid.metadata-url and millrace.druid.coordinator-url
      druid.kubernetes.cluster-identifier | main | set only one
      druid.zookeeper | 127.0.0.1:port | millrace.druid.zookeeper cannot be used
      druid.zookeeper-session-timeout | PT0S | under a second
      realtime.host | 0.0.0.0 | set millrace.realtime.advertised-host
      realtime.advertised-host | no host | no host
      realtime.query-threads | 0 | at least 1
      realtime.tls.key-file | key.pem | needs both
      """)
  void aWrongSettingIsRefusedInWords(String name, String value, String words) {
    assertThatThrownBy(() -> peon(Map.of(name, value)))
        .isInstanceOf(IllegalArgumentException.class)
        .hasMessageContaining(words);
  }

  @Test
  void soAreATakenPortAndAKeyThatIsNone() throws Exception {
    try (Peon first = peon(Map.of())) {
      assertThatThrownBy(
              () -> peon(Map.of("realtime.port", String.valueOf(first.http().url().getPort()))))
          .hasMessageContaining("cannot listen on " + first.address());
    }
    String junk = Files.writeString(folder.resolve("junk"), "hunter2").toString();
    assertThatThrownBy(
            () ->
                peon(Map.of("realtime.tls.certificate-file", junk, "realtime.tls.key-file", junk)))
        .hasMessageContaining("millrace.realtime.tls")
        .hasMessageNotContaining("hunter2");
  }

  private Peon peon(Map<String, String> settings) {
    Map<String, String> all = new HashMap<>(settings);
    all.putIfAbsent("druid.zookeeper", noZooKeeper);
    return new Peon(folder, all);
  }

  private static List<HttpRequest.Builder> guardedCalls(Peon peon) {
    return List.of(
        peon.request(Peon.INVENTORY),
        peon.request(Peon.INVENTORY + "/"),
        peon.post("/druid/v2", new byte[1]),
        peon.post("/druid/v2/", new byte[1]),
        peon.request("/druid/v2/survey").DELETE(),
        peon.request("/status"),
        peon.request("/status/properties"),
        peon.post("/druid-ext/basic-security/authorization/listen/users/basic", new byte[1]));
  }

  private static HttpRequest.Builder as(String login, HttpRequest.Builder call) {
    return call.copy()
        .header("Authorization", "Basic " + BaseEncoding.base64().encode(login.getBytes(UTF_8)));
  }
}
