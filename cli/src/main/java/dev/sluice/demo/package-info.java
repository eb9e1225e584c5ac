/**
 * The demo: a workload shrunk to about a minute, on the real job. Internal: not part of the public
 * surface.
 */
@NullMarked
package dev.sluice.demo;

import org.jspecify.annotations.NullMarked;
