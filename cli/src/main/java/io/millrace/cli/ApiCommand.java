package io.millrace.cli;

import com.fasterxml.jackson.databind.JsonNode;
import io.millrace.columns.Json;
import io.millrace.control.TaskStatus;
import io.millrace.control.TasksApi;
import io.millrace.fleet.ledger.Ledger;
import java.io.IOException;
import java.util.concurrent.Callable;
import picocli.CommandLine.Mixin;

/** A command that is one or more calls of a fleet's API. */
abstract class ApiCommand implements Callable<Integer> {
  static final String INDEXER = "/druid/indexer/v1";
  static final String COORDINATOR = "/druid/coordinator/v1";

  @Mixin private Target target = new Target();

  abstract void run(ApiClient api) throws IOException;

  /** For the fleet that is started if none is serving. */
  LocalSettings settings() {
    return LocalSettings.NONE;
  }

  @Override
  public Integer call() throws IOException, InterruptedException {
    return target.call(settings(), this::run);
  }

  static void show(ApiClient api, String method, String path, String body) throws IOException {
    byte[] reply = api.send(method, path, body);
    if (reply.length == 0) {
      throw new CommandException("there is no such datasource, or it has no segments");
    }
    PrettyJson.print(Json.read(reply, JsonNode.class));
  }

  /** Waits for a task, and says what it did. */
  static Ledger finish(ApiClient api, String task) {
    requireSuccess(api.follow(task));
    return api.ledger(task);
  }

  static void requireSuccess(TaskStatus ended) {
    String failure = ended.errorMsg();
    if (failure != null) {
      throw new CommandException(failure);
    }
  }

  static Ledger perform(ApiClient api, String path, String body) {
    return finish(api, api.post(path, body, TasksApi.Accepted.class).task());
  }
}
