package io.millrace.morphline.host;

import org.kitesdk.morphline.base.AbstractCommand;

/** Kite's base class, built from a site. */
public abstract class BaseCommand extends AbstractCommand {
  protected final Flow flow;

  protected BaseCommand(Site site) {
    super(site.builder(), site.config(), site.parent(), site.child(), site.host());
    flow = site.host().flow();
  }
}
