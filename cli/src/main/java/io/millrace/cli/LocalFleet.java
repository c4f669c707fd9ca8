package io.millrace.cli;

import static java.util.Objects.requireNonNull;

import com.google.common.base.Suppliers;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import io.millrace.fleet.Fleet;
import io.millrace.fleet.client.FleetClient;
import io.millrace.fleet.process.Problems;
import io.millrace.fleet.protocol.Job;
import io.millrace.fleet.protocol.JobSpec;
import io.millrace.fleet.protocol.PipelineState;
import io.millrace.fleet.settings.FleetSettings;
import io.millrace.fleet.storage.FleetStorage;
import io.millrace.plugin.Plugins;
import io.millrace.source.ConnectorContext;
import io.millrace.storage.DeepStorage;
import io.smallrye.config.SmallRyeConfigBuilder;
import java.time.Clock;
import java.util.function.Supplier;

/** The fleet of a single process, before its services start. */
final class LocalFleet {
  /** One process has one thread for each stage, so more partitions would only add stores. */
  private static final String PARTITIONS = "2";

  private LocalFleet() {}

  /** Sets the properties that every service in this process reads. */
  static void configure(DataDir dataDir, String bootstrapServers, boolean embedded) {
    System.setProperty("millrace.bootstrap-servers", bootstrapServers);
    System.setProperty("millrace.state-dir", literal(dataDir.state()));
    if (embedded) {
      System.setProperty("millrace.partitions", PARTITIONS);
    }
  }

  /** The data folder's deep storage. Opening it first refuses a wrong setting before any work. */
  static DeepStorage openStorage(DataDir dataDir) {
    System.setProperty("millrace.deep-storage", literal(dataDir.deepStorage()));
    try {
      return FleetStorage.open(settings(), plugins());
    } catch (IllegalArgumentException e) {
      throw new CommandException(String.valueOf(e.getMessage()));
    }
  }

  /** For a command that reads input with no fleet. It may reach anything. */
  static ConnectorContext surroundings(DataDir dataDir) {
    Supplier<FleetSettings> settings = Suppliers.memoize(LocalFleet::settings);
    return new ConnectorContext(
        Suppliers.memoize(() -> openStorage(dataDir)),
        () -> settings.get().storage(),
        plugins(),
        host -> true,
        file -> {});
  }

  static Plugins plugins() {
    return Plugins.in(settings().pluginsDir());
  }

  static FleetSettings settings() {
    return new SmallRyeConfigBuilder()
        .addSystemSources()
        .addDefaultInterceptors()
        .withMapping(FleetSettings.class)
        .build()
        .getConfigMapping(FleetSettings.class);
  }

  /** A connected fleet, on which any job whose command has gone is cancelled. */
  static Fleet connect(boolean embedded) throws InterruptedException {
    Fleet fleet =
        new Fleet(
            settings(), new Problems(Messages::warn), new SimpleMeterRegistry(), Clock.systemUTC());
    fleet.connect();
    if (embedded) {
      cancelInterrupted(fleet.client());
    }
    return fleet;
  }

  /** Keeps a path from being read as a property expression. */
  static String literal(Object path) {
    return path.toString().replace("${", "\\${");
  }

  private static void cancelInterrupted(FleetClient client) {
    for (PipelineState account :
        client.accounts(each -> each instanceof JobSpec.Batch job && job.attached())) {
      Job job = requireNonNull(account.job());
      if (job.phase() == Job.Phase.PUBLISHING) {
        Messages.warn(
            "the interrupted job " + account.id().job() + " had committed, and will be published");
      } else if (!job.isOver()) {
        client.cancel(account.id(), "its command was interrupted");
        Messages.say("discarding the interrupted job " + account.id().job());
      }
    }
  }
}
