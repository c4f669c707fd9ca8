package io.millrace.realtime.druid;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.common.io.BaseEncoding;
import com.google.common.net.InetAddresses;
import io.millrace.fleet.settings.FleetSettings;
import io.millrace.realtime.druid.CallerGuard.Refusal;
import io.smallrye.config.SmallRyeConfigBuilder;
import java.io.IOException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** A guard opens no socket, so it can be asked about any address. */
class CallerGuardTest {
  private static final String SENDER = "10.2.0.7";
  private static final String OWN = "replica.example:8100";

  @TempDir private Path folder;

  @Test
  void beyondLoopbackItNeedsALoginOrSenders() {
    assertThatThrownBy(() -> guard(Map.of("host", "0.0.0.0")))
        .hasMessageContainingAll(
            "cannot listen on 0.0.0.0 for anyone", "credentials-file", "senders");
    assertThatThrownBy(() -> guard(Map.of("host", "0.0.0.0", "senders", ",")))
        .hasMessageContaining("for anyone");
    assertThatThrownBy(() -> guard(Map.of("senders", "broker")))
        .hasMessageContaining("millrace.realtime.senders: broker is not an address");
  }

  @Test
  void withoutALoginItAnswersOnlyUnderItsOwnNamesAndNeverAPage() {
    CallerGuard guard = guard(Map.of());

    assertThat(ask(guard, SENDER, Map.of("Host", OWN))).isEmpty();
    assertThat(ask(guard, SENDER, Map.of("Host", "localhost:8100"))).isEmpty();
    assertThat(ask(guard, SENDER, Map.of("Host", "site.example:8100"))).contains(Refusal.PAGE);
    assertThat(ask(guard, SENDER, Map.of("Host", OWN, "Origin", "http://site.example")))
        .contains(Refusal.PAGE);
  }

  @Test
  void aCallerNeedsBothTheAddressAndTheLoginIfBothAreSet() throws IOException {
    CallerGuard guard =
        guard(
            Map.of(
                "host",
                "0.0.0.0",
                "senders",
                "10.2.0.0/16",
                "credentials-file",
                logins("druid_system:weir\n")));

    assertThat(ask(guard, SENDER, basic("druid_system:weir"))).isEmpty();
    assertThat(ask(guard, "10.3.0.7", basic("druid_system:weir"))).contains(Refusal.SENDER);
    assertThat(
            List.of(
                Map.<String, String>of(),
                basic(""),
                basic("druid_system:wei"),
                basic("other:weir"),
                Map.of("Authorization", "Basic ?"),
                Map.of("Authorization", "Bearer weir")))
        .allSatisfy(headers -> assertThat(ask(guard, SENDER, headers)).contains(Refusal.LOGIN));
  }

  @Test
  void aPasswordIsChangedWithoutARestartAndABadFileLetsNobodyNewIn() throws IOException {
    CallerGuard guard = guard(Map.of("credentials-file", logins("druid:old")));
    logins("druid:new\ndruid:next");
    guard.reload();
    assertThat(ask(guard, SENDER, basic("druid:old"))).contains(Refusal.LOGIN);
    assertThat(ask(guard, SENDER, basic("druid:next"))).isEmpty();

    for (String bad : List.of("", "hunter2", "druid:")) {
      logins(bad);
      assertThatThrownBy(guard::reload)
          .hasMessageContaining("must hold user:password")
          .hasMessageNotContaining("hunter2");
      assertThat(ask(guard, SENDER, basic(bad))).contains(Refusal.LOGIN);
    }
    assertThatThrownBy(() -> guard(Map.of("credentials-file", folder.resolve("absent").toString())))
        .hasMessageContaining("does not exist");
  }

  private String logins(String lines) throws IOException {
    return Files.writeString(folder.resolve("logins"), lines).toString();
  }

  private static Map<String, String> basic(String login) {
    return Map.of("Authorization", "Basic " + BaseEncoding.base64().encode(login.getBytes(UTF_8)));
  }

  private static Optional<Refusal> ask(
      CallerGuard guard, String sender, Map<String, String> headers) {
    return guard.refusal(InetAddresses.forString(sender), headers::get);
  }

  private static CallerGuard guard(Map<String, String> settings) {
    SmallRyeConfigBuilder config = new SmallRyeConfigBuilder().withMapping(FleetSettings.class);
    settings.forEach((name, value) -> config.withDefaultValue("millrace.realtime." + name, value));
    return new CallerGuard(
        config.build().getConfigMapping(FleetSettings.class).realtime(),
        URI.create("http://" + OWN));
  }
}
