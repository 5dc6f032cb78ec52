# Shadow Dexterous Hand, right. The fingers follow, and the wrist stays as it is.
hand:
  palm: palm
  thumb: [thproximal, thmiddle, thdistal, thtip]
  index: [ffproximal, ffmiddle, ffdistal, fftip]
  middle: [mfproximal, mfmiddle, mfdistal, mftip]
  ring: [rfproximal, rfmiddle, rfdistal, rftip]
  little: [lfproximal, lfmiddle, lfdistal, lftip]
speed: 0.25  # for a first try; a quick pinch needs about 0.9
acceleration: 20
clearance: 0.001
radius: {"*": 0.008, forearm: 0.03}
