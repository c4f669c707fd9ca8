package io.millrace.fleet.storage;

import com.google.common.base.Suppliers;
import io.millrace.fleet.kafka.Table;
import io.millrace.fleet.process.Lifecycle;
import io.millrace.fleet.protocol.Identity;
import io.millrace.fleet.protocol.PipelineState;
import io.millrace.fleet.settings.FleetSettings;
import io.millrace.plugin.Plugins;
import io.millrace.storage.CheckedStorage;
import io.millrace.storage.DeepStorage;
import io.millrace.storage.StorageProvider;
import java.time.Duration;
import java.util.function.BooleanSupplier;
import java.util.function.Supplier;
import org.apache.commons.io.function.Uncheck;

/** The fleet's deep storage. It is opened and watched once it is used: a parser may have none. */
public final class FleetStorage {
  /** What a problem with it is filed under. */
  public static final String SUBJECT = "deep storage";

  private static final Duration WATCH_PERIOD = Duration.ofSeconds(10);

  private final CheckedStorage storage;

  /** It is verified every so often, while {@code watching} holds. */
  public FleetStorage(
      FleetSettings settings,
      Plugins plugins,
      Table<Identity> identities,
      Table<PipelineState> states,
      Lifecycle lifecycle,
      BooleanSupplier watching) {
    Supplier<DeepStorage> opener =
        Suppliers.memoize(
            () -> {
              DeepStorage opened = lifecycle.own(open(settings, plugins));
              lifecycle.every(SUBJECT, WATCH_PERIOD, () -> verifyIf(watching));
              return opened;
            });
    storage = new CheckedStorage(opener, new StorageIdentity(opener, identities, states));
  }

  /** Throws {@link IllegalArgumentException} if the settings name no storage that can be used. */
  public static DeepStorage open(FleetSettings settings, Plugins plugins) {
    return StorageProvider.open(settings.deepStorage(), settings.storage(), plugins.loaders());
  }

  public DeepStorage get() {
    return storage;
  }

  /** Throws {@link UncheckedIOException} unless deep storage answers, and is the fleet's own. */
  public void verify() {
    var unused = storage.opener().get();
    Uncheck.run(storage.check()::verify);
  }

  private void verifyIf(BooleanSupplier watching) {
    if (watching.getAsBoolean()) {
      verify();
    }
  }
}
