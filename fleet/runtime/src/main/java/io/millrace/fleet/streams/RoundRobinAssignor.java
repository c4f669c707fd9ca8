package io.millrace.fleet.streams;

import java.util.Comparator;
import java.util.List;
import java.util.Set;
import org.apache.kafka.streams.processor.TaskId;
import org.apache.kafka.streams.processor.assignment.ApplicationState;
import org.apache.kafka.streams.processor.assignment.KafkaStreamsAssignment;
import org.apache.kafka.streams.processor.assignment.KafkaStreamsAssignment.AssignedTask;
import org.apache.kafka.streams.processor.assignment.ProcessId;
import org.apache.kafka.streams.processor.assignment.TaskAssignor;

/**
 * Gives neighbouring partitions to different replicas, at once.
 *
 * <p>A stream moves on by one partition each period, so this takes its work round the replicas in
 * turn. State is small and short-lived, so moving a task costs less than warming a copy up first.
 */
public final class RoundRobinAssignor implements TaskAssignor {
  @Override
  public TaskAssignment assign(ApplicationState state) {
    List<KafkaStreamsAssignment> replicas =
        state.kafkaStreamsStates(false).keySet().stream()
            .sorted(Comparator.comparing(ProcessId::id))
            .map(process -> KafkaStreamsAssignment.of(process, Set.of()))
            .toList();
    List<TaskId> tasks = state.allTasks().keySet().stream().sorted().toList();
    for (int i = 0; i < tasks.size(); i++) {
      replicas
          .get(i % replicas.size())
          .assignTask(new AssignedTask(tasks.get(i), AssignedTask.Type.ACTIVE));
    }
    return new TaskAssignment(replicas);
  }
}
