package io.millrace.connector;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.millrace.fleet.protocol.Delivery;
import io.millrace.fleet.protocol.PipelineId;
import io.millrace.fleet.testing.SetClock;
import jakarta.ws.rs.ClientErrorException;
import java.time.Duration;
import org.junit.jupiter.api.Test;

class RecentKeysTest {
  private static final PipelineId STREAM = PipelineId.stream("weir");
  private static final Duration WINDOW = Duration.ofMinutes(10);

  private final SetClock clock = new SetClock();
  private final RecentKeys keys = new RecentKeys(clock);

  @Test
  void aKeyBelongsToItsFirstBodyUntilTheWindowEnds() {
    keys.remember(STREAM, request("first"), WINDOW);
    clock.advance(WINDOW.minusSeconds(1));
    keys.remember(STREAM, request("second"), WINDOW);

    assertThat(refuses(STREAM, "first")).isFalse();
    assertThat(refuses(STREAM, "second")).isTrue();
    assertThat(refuses(PipelineId.stream("sluice"), "second")).isFalse();

    clock.advance(Duration.ofSeconds(1));
    assertThat(refuses(STREAM, "second")).isFalse();
    keys.remember(STREAM, request("second"), WINDOW);
    assertThat(refuses(STREAM, "first")).isTrue();
  }

  private boolean refuses(PipelineId stream, String body) {
    try {
      keys.refuseReuse(stream, request(body));
      return false;
    } catch (ClientErrorException e) {
      return true;
    }
  }

  private static Delivery request(String body) {
    return new Delivery("key", null, body.getBytes(UTF_8));
  }
}
