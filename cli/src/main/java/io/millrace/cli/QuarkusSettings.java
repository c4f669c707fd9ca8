package io.millrace.cli;

import static java.util.Objects.requireNonNull;

import java.util.Map;
import java.util.Set;
import java.util.concurrent.atomic.AtomicReference;
import org.eclipse.microprofile.config.spi.ConfigSource;
import org.jspecify.annotations.Nullable;

/** Shows Quarkus a command's {@link LocalSettings}. Quarkus makes it, so they cannot be passed. */
public final class QuarkusSettings implements ConfigSource {
  private static final AtomicReference<LocalSettings> GIVEN =
      new AtomicReference<>(LocalSettings.NONE);

  /** Called before Quarkus starts. */
  static void give(LocalSettings settings) {
    GIVEN.set(settings);
  }

  @Override
  public Set<String> getPropertyNames() {
    return overrides().keySet();
  }

  @Override
  public @Nullable String getValue(String name) {
    return overrides().get(name);
  }

  @Override
  public String getName() {
    return LocalSettings.NAME;
  }

  @Override
  public int getOrdinal() {
    return LocalSettings.ORDINAL;
  }

  private static Map<String, String> overrides() {
    return requireNonNull(GIVEN.get()).overrides();
  }
}
