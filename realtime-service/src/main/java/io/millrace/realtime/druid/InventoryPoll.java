package io.millrace.realtime.druid;

import com.google.common.primitives.Longs;
import io.vertx.core.Context;
import io.vertx.core.http.HttpServerResponse;
import io.vertx.ext.web.RoutingContext;
import java.util.Optional;

/** One long poll of the inventory. It holds no thread, and all of it happens on the event loop. */
final class InventoryPoll {
  /** Druid allows four minutes. A shorter wait shows sooner that a server has stopped asking. */
  private static final long MAX_WAIT_MILLIS = 10_000;

  private final RoutingContext call;
  private final Inventory inventory;
  private final Followers followers;
  private final Inventory.Position from;
  private final long waitMillis;
  private boolean answered;

  private InventoryPoll(RoutingContext call, Inventory inventory, Followers followers) {
    this.call = call;
    this.inventory = inventory;
    this.followers = followers;
    from = new Inventory.Position(number("counter", Inventory.NOWHERE), number("hash", 0));
    waitMillis = Longs.constrainToRange(number("timeout", MAX_WAIT_MILLIS), 1, MAX_WAIT_MILLIS);
  }

  static void handle(RoutingContext call, Inventory inventory, Followers followers) {
    try {
      new InventoryPoll(call, inventory, followers).start();
    } catch (NumberFormatException e) {
      Replies.refuse(call, 400, "counter, hash and timeout must be whole numbers");
    }
  }

  private void start() {
    Followers.Poll poll =
        followers.asks(inventory.knows(from) ? from.counter() : Inventory.NOWHERE);
    Context loop = call.vertx().getOrCreateContext();
    Runnable wake = () -> loop.runOnContext(unused -> answer(poll));
    inventory.await(from, wake);
    call.vertx()
        .setTimer(
            waitMillis,
            unused -> {
              inventory.stopWaiting(wake);
              answer(poll);
            });
  }

  private void answer(Followers.Poll poll) {
    if (answered) {
      return;
    }
    answered = true;
    HttpServerResponse response = call.response();
    Optional<Inventory.Changes> changes =
        response.closed() ? Optional.empty() : inventory.since(from);
    followers.answered(poll, changes.map(Inventory.Changes::end).orElse(from.counter()));
    changes.ifPresentOrElse(
        found -> Replies.send(call, 200, found), () -> response.setStatusCode(204).end());
  }

  private long number(String name, long otherwise) {
    return Long.parseLong(call.request().getParam(name, String.valueOf(otherwise)));
  }
}
