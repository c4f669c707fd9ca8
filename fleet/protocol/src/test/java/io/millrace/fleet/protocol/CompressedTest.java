package io.millrace.fleet.protocol;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.util.List;
import java.util.Random;
import java.util.UUID;
import java.util.stream.Stream;
import java.util.zip.GZIPOutputStream;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import org.junit.jupiter.api.Test;

class CompressedTest {
  @Property(seed = "1", tries = 50)
  void readsWhatItWrote(@ForAll List<Long> numbers) {
    Message.Abandon value =
        new Message.Abandon("weir", numbers.stream().map(String::valueOf).toList());

    assertThat(Compressed.read(Compressed.write(value), Message.class)).isEqualTo(value);
  }

  @Test
  void aPathThatComesAgainFarLaterTakesAlmostNoRoom() {
    Random random = new Random(1);
    List<String> paths =
        Stream.generate(() -> new UUID(random.nextLong(), random.nextLong()).toString())
            .limit(100_000)
            .toList();

    assertThat(Compressed.write(List.of(paths, paths)).length)
        .isLessThan(Compressed.write(paths).length * 11 / 10);
  }

  @Test
  void readsGzip() throws IOException {
    ByteArrayOutputStream stored = new ByteArrayOutputStream();
    try (OutputStream out = new GZIPOutputStream(stored)) {
      out.write("{\"type\":\"Abandon\",\"paths\":[\"weir\"]}".getBytes(UTF_8));
    }

    assertThat(Compressed.read(stored.toByteArray(), Message.class))
        .isEqualTo(new Message.Abandon(null, List.of("weir")));
  }
}
