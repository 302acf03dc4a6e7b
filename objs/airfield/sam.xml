<?xml version="1.0"?>
<scenery name="Sample Airfield">
  <datarefs>
    <dataref name="airfield/radar" autoplay="true" randomize_phase="true">
      <animation t="0" v="0"/>
      <animation t="4" v="1"/>
    </dataref>
  </datarefs>
  <jetways>
    <jetway name="Gate 1" latitude="45.5003509" longitude="-30.5005886" heading="180"
      height="3.6" wheelPos="10" cabinPos="14" cabinLength="2" wheelDiameter="0.8" wheelDistance="2"
      minRot1="-90" maxRot1="90" minRot2="-90" maxRot2="30" minRot3="-6" maxRot3="6" minExtent="0" maxExtent="10"
      initialRot1="0" initialRot2="-20" initialRot3="0" initialExtent="0" forDoorLocation="LF1"/>
    <jetway name="Gate 2" latitude="45.5003509" longitude="-30.4998209" heading="180"
      height="3.6" wheelPos="10" cabinPos="14" cabinLength="2" wheelDiameter="0.8" wheelDistance="2"
      minRot1="-90" maxRot1="90" minRot2="-90" maxRot2="30" minRot3="-6" maxRot3="6" minExtent="0" maxExtent="10"
      initialRot1="0" initialRot2="-20" initialRot3="0" initialExtent="0" forDoorLocation="LF1"/>
  </jetways>
</scenery>
