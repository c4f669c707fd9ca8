package io.millrace.edge;

import static org.assertj.core.api.Assertions.assertThat;

import jakarta.ws.rs.WebApplicationException;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class AdmissionRuleTest {
  private static final String PADDING = "-0123456789abcdef";

  @TempDir Path folder;

  @ParameterizedTest
  @CsvSource({
    "write, POST, /druid/indexer/v1/task, 200",
    "read, GET, /druid/indexer/v1/tasks, 200",
    "read, POST, /millrace/v1/query, 200",
    "read, POST, /druid/indexer/v1/task, 403",
    "read, POST, /v1/post/gauges, 403",
    "push, POST, /v1/post/gauges, 200",
    "push, POST, /druid/worker/v1/chat/gauges/push-events, 200",
    "push, POST, /v1/post/gauges/more, 403",
    "push, GET, /druid/indexer/v1/tasks, 403",
    "unknown, GET, /druid/indexer/v1/tasks, 401"
  })
  void aTokenAllowsWhatItsRoleDoes(String role, String method, String path, int status)
      throws IOException {
    Map<String, String> headers = Map.of("Authorization", "Bearer " + role + PADDING);

    assertThat(status(withTokens(), method, "millrace.example", path, headers)).isEqualTo(status);
  }

  @ParameterizedTest
  @CsvSource({
    "127.0.0.1, localhost:8081, 200",
    "127.0.0.1, [::1]:8081, 200",
    "127.0.0.1, localhost.example, 403",
    "0.0.0.0, localhost:8081, 403"
  })
  void withoutTokensOnlyLoopbackIsAnswered(String boundTo, String host, int status) {
    AdmissionRule rule = new AdmissionRule(Optional.empty(), boundTo);

    assertThat(status(rule, "GET", host, "/", Map.of())).isEqualTo(status);
  }

  @ParameterizedTest
  @CsvSource({
    "https://millrace.example, 200",
    "https://other.example, 403",
    "http://millrace.example:81, 403",
    "null, 403"
  })
  void anotherSitesPageIsRefusedEvenWithAToken(String origin, int status) throws IOException {
    Map<String, String> headers =
        Map.of("Authorization", "Bearer write" + PADDING, "Origin", origin);

    assertThat(status(withTokens(), "POST", "millrace.example", "/", headers)).isEqualTo(status);
  }

  @Test
  void listeningBeyondLoopbackNeedsTokens() throws IOException {
    assertThat(new AdmissionRule(Optional.empty(), "0.0.0.0").lockout())
        .get()
        .asString()
        .contains("api-tokens-dir");
    assertThat(withTokens().lockout()).isEmpty();
  }

  private AdmissionRule withTokens() throws IOException {
    for (String role : List.of("write", "read", "push")) {
      Files.writeString(folder.resolve(role), role + PADDING);
    }
    return new AdmissionRule(Optional.of(new Tokens(folder)), "0.0.0.0");
  }

  private static int status(
      AdmissionRule rule, String method, String host, String path, Map<String, String> headers) {
    try {
      rule.admit(method, host, path, headers::get);
      return 200;
    } catch (WebApplicationException refusal) {
      return refusal.getResponse().getStatus();
    }
  }
}
