package io.millrace.system.faults;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.common.reflect.Reflection;
import io.millrace.fleet.protocol.Counter;
import io.millrace.fleet.protocol.PipelineState;
import io.millrace.storage.DeepStorage;
import io.millrace.storage.LocalStorage;
import io.millrace.storage.StorageProvider;
import io.millrace.storage.StorageWrite;
import io.millrace.system.fixtures.Gauges;
import io.millrace.system.fixtures.InProcessFleet;
import io.millrace.system.fixtures.Published;
import java.io.IOException;
import java.io.OutputStream;
import java.lang.reflect.InvocationTargetException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.jar.JarOutputStream;
import java.util.stream.LongStream;
import java.util.zip.ZipEntry;
import org.apache.commons.io.output.BrokenOutputStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class StorageFailureTest {
  /** The methods of the storage that will each fail once, when a builder calls them. */
  private static final Set<String> FAULTS = ConcurrentHashMap.newKeySet();

  @TempDir Path folder;

  /** A folder, behind a client that throws unchecked exceptions. */
  public static final class Flaky implements StorageProvider {
    @Override
    public String scheme() {
      return "flaky";
    }

    @Override
    public DeepStorage open(URI location, Map<String, String> options) {
      DeepStorage local = new LocalStorage(Path.of(location.getPath()));
      return Reflection.newProxy(
          DeepStorage.class,
          (proxy, method, arguments) -> {
            if (Thread.currentThread().getName().startsWith("millrace-builder")
                && FAULTS.remove(method.getName())) {
              throw new IllegalStateException("the client is closed");
            }
            try {
              return method.invoke(local, arguments);
            } catch (InvocationTargetException e) {
              throw e.getCause();
            }
          });
    }
  }

  @Test
  void anUncheckedFailureOfStorageRejectsNothing() throws IOException {
    Path plugins = Files.createDirectory(folder.resolve("plugins"));
    try (var jar = new JarOutputStream(Files.newOutputStream(plugins.resolve("flaky.jar")))) {
      jar.putNextEntry(new ZipEntry("META-INF/services/" + StorageProvider.class.getName()));
      jar.write(Flaky.class.getName().getBytes(UTF_8));
    }
    Path deep = folder.resolve("flaky");
    Path file = Files.write(folder.resolve("events.json"), Gauges.events(0, 100));
    FAULTS.addAll(List.of("list", "write"));

    try (InProcessFleet fleet =
        new InProcessFleet(
            folder, Map.of("plugins-dir", plugins.toString(), "deep-storage", "flaky://" + deep))) {
      fleet.startAll();
      PipelineState job = fleet.run(Gauges.batchSpec("gauges", file, false, false, ""));

      assertThat(job.job().failure()).isNull();
      assertThat(job.counts().get(Counter.REJECTED)).isZero();
    }
    assertThat(FAULTS).isEmpty();
    Published.read(deep, "gauges").assertHolds(LongStream.range(0, 100));
  }

  @Test
  void aFailureOfTheStreamIsTheStoragesAndOneOfTheContentIsNot() {
    RuntimeException failure = new IllegalStateException("broken");
    OutputStream broken = new BrokenOutputStream(failure);
    DeepStorage storage =
        Reflection.newProxy(
            DeepStorage.class,
            (proxy, method, arguments) -> ((DeepStorage.Content<?>) arguments[1]).writeTo(broken));
    DeepStorage.Content<String> good =
        out -> {
          out.write(new byte[8]);
          return "";
        };
    DeepStorage.Content<String> bad =
        out -> {
          throw failure;
        };

    assertThatThrownBy(() -> StorageWrite.of(storage, "file", good))
        .isInstanceOf(IOException.class)
        .hasCause(failure);
    assertThatThrownBy(() -> StorageWrite.of(storage, "file", bad)).isSameAs(failure);
  }
}
