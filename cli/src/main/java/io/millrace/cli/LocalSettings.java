package io.millrace.cli;

import com.google.common.base.Suppliers;
import com.google.common.collect.ImmutableMap;
import io.millrace.fleet.settings.FleetSettings;
import io.millrace.fleet.storage.FleetStorage;
import io.millrace.plugin.Plugins;
import io.millrace.source.ConnectorContext;
import io.millrace.storage.DeepStorage;
import io.smallrye.config.PropertiesConfigSource;
import io.smallrye.config.SmallRyeConfigBuilder;
import java.util.List;

/** The settings that a command's options give, over those of the environment. */
record LocalSettings(ImmutableMap<String, String> overrides) {
  static final LocalSettings NONE = new LocalSettings(ImmutableMap.of());

  static final String NAME = "the command line";

  /** Above system properties. */
  static final int ORDINAL = 500;

  /** One process has one thread for each stage, so more partitions would only add stores. */
  private static final int EMBEDDED_PARTITIONS = 2;

  /** The value is taken as it is, and never as a property expression. */
  LocalSettings with(String name, Object value) {
    return new LocalSettings(
        ImmutableMap.<String, String>builder()
            .putAll(overrides)
            .put(name, value.toString().replace("${", "\\${"))
            .buildKeepingLast());
  }

  LocalSettings withList(String name, List<?> values) {
    LocalSettings settings = this;
    for (int i = 0; i < values.size(); i++) {
      settings = settings.with(name + "[" + i + "]", values.get(i));
    }
    return settings;
  }

  LocalSettings in(DataDir dataDir) {
    return with("millrace.deep-storage", dataDir.deepStorage())
        .with("millrace.state-dir", dataDir.state());
  }

  LocalSettings on(EmbeddedBroker broker) {
    return with("millrace.bootstrap-servers", broker.address())
        .with("millrace.partitions", EMBEDDED_PARTITIONS);
  }

  /** For when somebody is waiting, and nothing else shares the broker. */
  LocalSettings inAHurry() {
    return with("millrace.commit-interval", "PT0.2S");
  }

  FleetSettings read() {
    return new SmallRyeConfigBuilder()
        .addSystemSources()
        .withSources(new PropertiesConfigSource(overrides, NAME, ORDINAL))
        .addDefaultInterceptors()
        .withMapping(FleetSettings.class)
        .build()
        .getConfigMapping(FleetSettings.class);
  }

  Plugins plugins() {
    return Plugins.in(read().pluginsDir());
  }

  /** The data folder's deep storage. Opening it first refuses a wrong setting before any work. */
  DeepStorage openStorage(DataDir dataDir) {
    try {
      return FleetStorage.open(in(dataDir).read(), plugins());
    } catch (IllegalArgumentException e) {
      throw new CommandException(String.valueOf(e.getMessage()));
    }
  }

  /** For a command that reads input with no fleet. It may reach anything. */
  ConnectorContext connectorContext(DataDir dataDir) {
    FleetSettings settings = read();
    return new ConnectorContext(
        Suppliers.memoize(() -> openStorage(dataDir)),
        settings::storage,
        Plugins.in(settings.pluginsDir()),
        host -> true,
        file -> {});
  }
}
