package io.millrace.fleet.streams;

import io.millrace.fleet.stage.Stage;
import io.millrace.fleet.stage.StageContext;
import io.millrace.storage.SafeNames;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;
import java.util.function.Function;
import java.util.function.Supplier;
import org.apache.kafka.clients.consumer.ConsumerRecords;
import org.apache.kafka.common.TopicPartition;

/**
 * A Streams application in which each input partition is handled by a {@link Stage}.
 *
 * @param name what problems and the consumer group call it
 * @param checkpointScope the name that its checkpoints are kept under
 * @param shared whether all datasources depend on it
 * @param overrides Streams settings that differ from the fleet's
 * @param packers makes what each consumer passes its polls through
 */
public record AppSpec(
    String name,
    String checkpointScope,
    boolean shared,
    List<Input> inputs,
    Map<String, Object> overrides,
    Supplier<Packer> packers) {

  /** Topics, and what handles them. Only a {@code stateful} stage has a store. */
  public record Input(
      List<String> topics, boolean stateful, Function<StageContext, Stage> stages) {}

  /** May replace the records of a poll by fewer. */
  public interface Packer {
    ConsumerRecords<byte[], byte[]> pack(
        ConsumerRecords<byte[], byte[]> polled, Function<TopicPartition, OptionalLong> lags);
  }

  /** An application that reads the fleet's own topics. */
  public static AppSpec shared(String name, Input... inputs) {
    return new AppSpec(name, name, true, List.of(inputs), Map.of(), () -> (polled, lags) -> polled);
  }

  /** Those of the roll-up and the writer, whose stages all keep state and tick. */
  boolean hasTimers() {
    return shared && inputs.stream().allMatch(Input::stateful);
  }

  public static String streamName(String datasource, String topic) {
    return "stream." + SafeNames.of(datasource + "/" + topic);
  }
}
