from typing import Any

K: dict[str, Any] = dict(rec=0,back=100.0,warp='soft',c=1.0,q=0.6,ls=0.5,lsd=1.0,lin=0.5,lz=2.5,lzd=0.8,noise=0.01,nug=0.01,slope=0.5,init=10,init0=4,cap=128,opt=2.0,end=1.0,top=2.4,hopeless=0.5,share=0.15,trust=0.1,acq='ei',beta=2.0,rounds=3,low=1,pw=1.0,eta=6.0,lad=0,ard=0,cat=1.0,lo=-2.5,sigd=1.0,lind=1.5)
