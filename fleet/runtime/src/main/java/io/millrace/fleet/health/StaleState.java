package io.millrace.fleet.health;

import io.millrace.fleet.kafka.Broker;
import io.millrace.fleet.protocol.Topic;
import io.millrace.fleet.settings.FleetSettings;
import io.millrace.fleet.settings.MountedFiles;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.regex.Pattern;
import org.apache.commons.io.FileUtils;
import org.apache.kafka.clients.admin.TopicDescription;
import org.apache.kafka.common.errors.UnknownTopicOrPartitionException;
import org.slf4j.LoggerFactory;

/**
 * Local stores are copies of changelogs. If the fleet's topics were made anew, the copies must go.
 */
final class StaleState {
  private StaleState() {}

  static void clear(Broker broker, FleetSettings settings) {
    String specs = Topic.SPECS.nameIn(settings.name());
    TopicDescription topic = broker.describe(List.of(specs)).get(specs);
    if (topic == null) {
      throw new UnknownTopicOrPartitionException(specs + " is still being created");
    }
    String name = settings.name();
    Path folder = settings.stateDir();
    Path origin = folder.resolve(name + "-origin");
    try {
      if (Files.exists(origin) && !Files.readString(origin).equals(topic.topicId().toString())) {
        for (Path app : MountedFiles.list(folder)) {
          if (app.getFileName()
              .toString()
              .matches(Pattern.quote(name) + "\\.(rollup|writer|stream\\..*)")) {
            FileUtils.deleteDirectory(app.toFile());
          }
        }
      }
      Files.createDirectories(folder);
      Files.writeString(origin, topic.topicId().toString());
    } catch (IOException e) {
      // A service with stores fails on this folder in its turn, and says so.
      LoggerFactory.getLogger(StaleState.class).debug("cannot use {}", folder, e);
    }
  }
}
